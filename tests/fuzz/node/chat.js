// The target for conversations that a stranger wrote.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Expression, Prensor } from "tensornest";
import { Tokenizer } from "tensornest/text";
import { attempt, SEPARATOR, using } from "./support.js";

const [JSON_TEXT, CONFIG_TEXT] = ["tokenizer.json", "tokenizer_config.json"].map((name) =>
  readFileSync(new URL(`../../../examples/tokenizer/${name}`, import.meta.url), "utf8"),
);

/** What the user and the assistant say in turn. */
export async function chat(input) {
  const messages = input
    .toString()
    .split(SEPARATOR, 6)
    .map((content, i) => ({ role: i % 2 ? "assistant" : "user", content }));
  await using(await Tokenizer.fromJSON(JSON_TEXT, JSON.parse(CONFIG_TEXT)), async (tokenizer) => {
    const result = await using(Prensor.fromRecords([{ messages }]), (records) =>
      attempt(() => Expression.from(records).chat("messages", tokenizer, "chat").calculate()),
    );
    if (!result) return;
    const [{ chat }] = await using(result, () => result.toRecords());
    assert.equal(tokenizer.decode(chat.ids), tokenizer.chat(messages));
    for (const token of ["<|im_start|>", "<|im_end|>"]) {
      const count = chat.ids.filter((id) => id === tokenizer.idOf(token)).length;
      assert.equal(count, messages.length, "no message spells a special token");
    }
    const learned = tokenizer.decode(chat.ids.filter((_, i) => chat.assistant[i]));
    for (const { content } of messages.filter(({ role }) => role === "assistant"))
      assert.ok(learned.includes(`${content}<|im_end|>`), "an answer is marked whole");
  });
}
