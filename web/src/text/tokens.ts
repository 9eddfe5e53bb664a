import { element, type Child } from "../dom.js";
import type { Token } from "./worker.js";

/** Tokens that share a character, as those of an emoji often do, are one run. */
function runsOf(tokens: readonly Token[]): Token[][] {
  const runs: Token[][] = [];
  for (const token of tokens) {
    const last = runs.at(-1);
    const overlaps = last && token.start < token.end && token.start < last.at(-1)!.end;
    if (overlaps) last.push(token);
    else runs.push([token]);
  }
  return runs;
}

/** The text up to the last token, with a mark on each run. What no token covers stays plain. */
export function markedText(text: string, tokens: readonly Token[]): Child[] {
  let done = 0;
  return runsOf(tokens).flatMap((run) => {
    const title = run.map(({ id, spelling }) => `${id} ${spelling}`).join("\n");
    const [{ start, spelling }, { end }] = [run[0]!, run.at(-1)!];
    // It stands for no text, as [CLS] does.
    if (start === end) return [element("kbd", { title }, spelling)];
    const gap = text.slice(done, start);
    const mark = element("mark", { title }, text.slice(Math.max(start, done), end));
    if (run.length > 1) mark.dataset.count = String(run.length);
    done = end;
    return [gap, mark];
  });
}
