import { connect } from "../connect.js";
import { attempt, element, find, messageOf, onFileChosen } from "../dom.js";
import { formatBytes, formatCount, formatTime, plural } from "../format.js";
import { latestOnly } from "../latest.js";
import { whenLoaded } from "../loading.js";
import { fetchSampleTokenizer } from "./sample.js";
import { markedText } from "./tokens.js";
import type { Tokenizing } from "./worker.js";

/** Gives what opens a tokenizer.json. */
export async function startText(): Promise<(file: File) => void> {
  const { api, sample } = await whenLoaded("text", async () => ({
    sample: await fetchSampleTokenizer(),
    ...(await connect<Tokenizing>(
      new Worker(new URL("worker.ts", import.meta.url), { type: "module" }),
    )),
  }));
  const input = find("textarea", "text");
  const parsesSpecial = find("input", "parse-special");

  const redraw = latestOnly(find("p", "text-error"), async () => {
    const text = input.value;
    const { tokens, count, time } = await api.encode(text, parsesSpecial.checked);
    const bytesASecond = Math.round((1000 * new Blob([text]).size) / time);
    find("p", "tokens").replaceChildren(...markedText(text, tokens));
    find("pre", "ids").textContent = tokens.map(({ id }) => id).join(" ");
    find("small", "token-note").textContent =
      `${formatCount(count)} in ${formatTime(time)}, or ${formatBytes(bytesASecond)} a second` +
      (tokens.length < count ? `; the first ${formatCount(tokens.length)} are shown` : "");
  });

  const open = (file: File) =>
    attempt(find("p", "tokenizer-error"), async () => {
      const { size, time } = await api.load(file).catch((cause: unknown) => {
        throw new Error(`${file.name} was not loaded. ${messageOf(cause)}`, { cause });
      });
      find("p", "tokenizer-status").replaceChildren(
        element("b", {}, file.name),
        `: ${plural(size, "token")}, loaded in ${formatTime(time)}.`,
      );
      input.oninput = parsesSpecial.onchange = redraw;
      redraw();
    });

  onFileChosen("tokenizer-file", open);
  open(sample);
  return open;
}
