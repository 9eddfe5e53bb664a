// From text to rows of cells, through papaparse.
import { fail, invalid } from "../../base/error.js";
import { loadLibrary } from "../../base/library.js";

export const loadPapa = async () =>
  (await loadLibrary("papaparse", () => import("papaparse"))).default;
type Papa = Awaited<ReturnType<typeof loadPapa>>;

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_ROWS = 50;
const SAMPLE_LENGTH = 1 << 18;
const UNCLOSED = "a quote is never closed";
const STRAY = "text follows a closing quote, but a quote inside quotes is written twice";

export const isBlank = (row: readonly string[]) => row.every((cell) => cell.trim() === "");

export class Rows {
  readonly #text: string;
  readonly #newline: "\n" | "\r";
  readonly #delimiter: string;
  /** Counted from 1, as a spreadsheet does. */
  readonly #firstRow: number;

  constructor(
    private readonly papa: Papa,
    text: string,
    skipRows: number,
    delimiter: string | undefined,
    private readonly hasQuotes: boolean,
  ) {
    // With "\n", CRLF leaves "\r" on the last cell, and a file may mix the two.
    const newline = (this.#newline = /^[^\r\n]*\r(?!\r*\n)/.test(text.slice(0, SAMPLE_LENGTH))
      ? "\r"
      : "\n");
    // Excel takes its delimiter from such a line, and does not show it.
    const [hint = "", hinted] = /^"?sep=(.)"?(?:\r\n|\r|\n)/i.exec(text) ?? [];
    let start = hint.length;
    for (let left = skipRows; left > 0 && start < text.length; left--)
      start = text.indexOf(newline, start) + 1 || text.length;
    this.#text = text.slice(start);
    this.#firstRow = skipRows + 1;
    this.#delimiter = delimiter ?? hinted ?? this.#findDelimiter();
  }

  get endsLine(): boolean {
    return /[\r\n]\s*$/.test(this.#text.slice(-100));
  }

  /** Skips the rows with no values, but for `""`, which is how a single column spells a gap. */
  forEach(visit: (cells: string[], rowNumber: number) => void): void {
    let rowNumber = this.#firstRow;
    let start = 0;
    this.papa.parse<string[]>(this.#text, {
      ...this.#config(this.#delimiter),
      step: ({ data: cells, errors: [error], meta }) => {
        if (error)
          fail(
            "DATA_LOSS",
            `row ${rowNumber}: ${error.code === "MissingQuotes" ? UNCLOSED : STRAY}; if quotes are just text, pass quotes: false`,
          );
        if (cells.at(-1)!.endsWith("\r")) cells.push(cells.pop()!.replace(/(?<!\r)\r+$/, ""));
        if (!isBlank(cells) || (cells.length === 1 && this.#text[start] === '"'))
          visit(cells, rowNumber);
        start = meta.cursor;
        rowNumber++;
      },
    });
  }

  #config(delimiter: string) {
    // Fast mode splits at every delimiter.
    return { delimiter, newline: this.#newline, ...(!this.hasQuotes && { fastMode: true }) };
  }

  /** The one that splits most rows into as many cells. The first row need not be one: it may be a title. */
  #findDelimiter(): string {
    const [best, second] = DELIMITERS.map((each) => this.#score(each)).sort(
      (a, b) => b.score - a.score || b.width - a.width,
    );
    const { delimiter, score, width } = best!;
    if (score > 0 && score === second!.score && width === second!.width) {
      invalid(
        `both ${JSON.stringify(delimiter)} and ${JSON.stringify(second!.delimiter)} split the rows evenly; give delimiter`,
      );
    }
    // A quote only counts at the very start of a cell, and people type a space before it.
    const hasSpacedQuote = this.#text.slice(0, SAMPLE_LENGTH).includes(`${delimiter} "`);
    return score > 0 && hasSpacedQuote && this.#score(`${delimiter} `).score >= score
      ? `${delimiter} `
      : delimiter;
  }

  #score(delimiter: string) {
    const config = { ...this.#config(delimiter), preview: SAMPLE_ROWS };
    const rows = this.papa.parse<string[]>(this.#text.slice(0, SAMPLE_LENGTH), config).data;
    const widths = rows.filter((row) => !isBlank(row)).map((row) => row.length);
    const countOf = (width: number) => widths.filter((each) => each === width).length;
    const [width = 1] = widths.filter((each) => each > 1).sort((a, b) => countOf(b) - countOf(a));
    const splitsHeader = widths[0]! > 1;
    const isLikely = width > 1 && (splitsHeader || 2 * countOf(width) > widths.length);
    return { delimiter, width, score: isLikely ? countOf(width) + (splitsHeader ? 0.5 : 0) : 0 };
  }
}
