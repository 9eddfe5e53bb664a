// From text to rows of cells, through papaparse.
import { fail, invalid } from "../../base/error.js";
import { loadLibrary } from "../../base/library.js";

export const loadPapa = async () =>
  (await loadLibrary("papaparse", () => import("papaparse"))).default;
type Papa = Awaited<ReturnType<typeof loadPapa>>;

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_ROWS = 50;
const SAMPLE_LENGTH = 1 << 18;
const CHUNK_LENGTH = 1 << 20;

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

  /** Skips the blank rows. */
  forEach(visit: (cells: string[], rowNumber: number) => void): void {
    let rowNumber = this.#firstRow;
    const config = {
      delimiter: this.#delimiter,
      newline: this.#newline,
      chunkSize: CHUNK_LENGTH,
      chunk: ({ data, errors }: { data: string[][]; errors: { code: string; row?: number }[] }) => {
        // One for a row that the chunk cuts is said again with the next.
        const error = errors.find(({ row = 0 }) => row < data.length);
        for (const cells of data.slice(0, error?.row)) {
          if (cells.at(-1)!.endsWith("\r")) cells.push(cells.pop()!.replace(/\r+$/, ""));
          if (!isBlank(cells)) visit(cells, rowNumber);
          rowNumber++;
        }
        if (!error) return;
        const cause =
          error.code === "MissingQuotes"
            ? "a quote is never closed"
            : "text follows a closing quote; a quote inside quotes is written twice";
        fail("DATA_LOSS", `row ${rowNumber}: ${cause}`);
      },
    };
    this.papa.parse(this.#text, config as never);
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
    const config = { delimiter, newline: this.#newline, preview: SAMPLE_ROWS };
    const rows = this.papa.parse<string[]>(this.#text.slice(0, SAMPLE_LENGTH), config).data;
    const widths = rows.filter((row) => !isBlank(row)).map((row) => row.length);
    const countOf = (width: number) => widths.filter((each) => each === width).length;
    const [width = 1] = widths.filter((each) => each > 1).sort((a, b) => countOf(b) - countOf(a));
    const splitsHeader = widths[0]! > 1;
    const isLikely = width > 1 && (splitsHeader || 2 * countOf(width) > widths.length);
    return { delimiter, width, score: isLikely ? countOf(width) + (splitsHeader ? 0.5 : 0) : 0 };
  }
}
