// One pass over the files of a read, which opens each in turn and reports how far it has come.
import { invalid } from "../base/error.js";
import { formatOfFile, refuseUnknownFormat, type Format } from "./formats.js";
import { OpenFile } from "./open_file.js";
import { formatOfOptions, type ReadFilesOptions } from "./options.js";
import type { Origin } from "./origins.js";

export class Pass {
  readonly signal: AbortSignal | undefined;
  readonly limit: number | undefined;
  #format: Format | undefined;
  #opened = 0;
  #current: OpenFile | undefined;
  #bytes = 0;
  #records = 0;
  #bytesOfCurrent = 0;
  #total: { totalBytes: number } | undefined;

  /** With `named`, the files are taken to have that format, and its reader judges them. */
  constructor(
    private readonly origins: readonly Origin[],
    private readonly options: ReadFilesOptions,
    private readonly named: Format | undefined,
  ) {
    this.signal = options.signal ?? undefined;
    this.limit = options.limit ?? undefined;
    this.#format = named;
  }

  /** Opens the first file, which decides the format of all. */
  async start(): Promise<{ format: Format; first: OpenFile | undefined }> {
    const first = await this.#openNext();
    return { format: this.#format ?? formatOfOptions(this.options) ?? "json", first };
  }

  /** Closes each file when the next is asked for, and opens none once there are enough records. */
  async *files(): AsyncGenerator<OpenFile, void> {
    for (let file = this.#current; file; file = await this.#openNext()) {
      const before = this.#bytes - this.#bytesOfCurrent;
      yield file;
      if (this.isFull) return;
      // What a reader skipped is done with too.
      this.#bytes = Math.max(this.#bytes, before + (file.origin.size ?? 0));
    }
  }

  get isFull(): boolean {
    return this.wanted === 0;
  }

  get bytes(): number {
    return this.#bytes;
  }

  get records(): number {
    return this.#records;
  }

  /** How many more records `limit` allows. */
  get wanted(): number | undefined {
    return this.limit === undefined ? undefined : Math.max(this.limit - this.#records, 0);
  }

  /** `records` counts those of all files so far. */
  report(records: number): void {
    this.#records = records;
    const { onProgress } = this.options;
    if (!onProgress) return;
    this.#total ??= this.origins.every(({ size }) => size !== undefined)
      ? { totalBytes: this.origins.reduce((sum, { size }) => sum + size!, 0) }
      : undefined;
    onProgress({ bytes: this.#bytes, ...this.#total, records });
    this.signal?.throwIfAborted();
  }

  addBytes(count: number): void {
    this.#bytes += count;
    this.#bytesOfCurrent += count;
  }

  close(): void {
    this.#current?.close();
  }

  /** Passes over blank files whose names say nothing. */
  async #openNext(): Promise<OpenFile | undefined> {
    while (this.#opened < this.origins.length) {
      this.close();
      this.signal?.throwIfAborted();
      this.#bytesOfCurrent = 0;
      const file = (this.#current = await OpenFile.open(this.origins[this.#opened++]!, this));
      if (this.named ?? file.named(() => this.#checkFormat(file))) return file;
    }
    this.close();
    return (this.#current = undefined);
  }

  #checkFormat({ head, name }: OpenFile): boolean {
    const found = formatOfFile(head, name);
    if (found === "blank") return false;
    const format = found === "unknown" ? (this.#format ?? formatOfOptions(this.options)) : found;
    if (!format) refuseUnknownFormat(head);
    if (format !== (this.#format ??= format))
      invalid(`it is ${format}, but an earlier file is ${this.#format}`);
    return true;
  }
}
