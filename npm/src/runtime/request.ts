import { checkSize } from "../base/arguments.js";
import { encodeText, packTexts } from "../base/text.js";
import { ARRAY_TYPES, DTYPES, type NumericData, type NumericDType } from "../tensor/dtype.js";
import type { Tensor } from "../tensor/tensor.js";

/** A tensor's elements in the core's form. */
export interface Staged {
  dtypeIndex: number;
  size: number;
  /** In its own type, since asking a small array for its buffer makes the engine allocate one. */
  data: NumericData;
  /** Whether `data` is the bytes of the elements. */
  isRaw?: boolean;
  /** For text, whose `data` is its bytes. */
  offsets?: Uint32Array;
  /** Instead of `data`: each element by itself, which spares joining them before they are copied. */
  pieces?: readonly (Uint8Array | null)[];
}

const NO_BYTES = new Uint8Array();

// Not its own `slice`, which for a Node Buffer gives a view.
const copyOf = (data: NumericData) => Uint8Array.prototype.slice.call(data) as NumericData;

/**
 * The arguments of one call into the core, in the form that bindings/message.h describes.
 * Building one touches no wasm memory, so it may throw, and may be kept and sent many times.
 */
export class Request {
  readonly words: number[] = [];
  readonly staged: Staged[] = [];

  word(value: number): this {
    this.words.push(value);
    return this;
  }

  flag(value: boolean): this {
    return this.word(value ? 1 : 0);
  }

  uint64(value: bigint): this {
    return this.word(Number(value & 0xffffffffn)).word(Number(BigInt.asUintN(32, value >> 32n)));
  }

  string(text: string): this {
    // Most are short names, for which a call of the encoder would be most of the cost.
    const { words } = this;
    const start = words.push(text.length);
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code >= 0x80) {
        words.length = start - 1;
        return this.stringOf(encodeText(text));
      }
      if (i % 4 === 0) words.push(code);
      else words[words.length - 1]! |= code << (8 * (i % 4));
    }
    return this;
  }

  stringOf(bytes: Uint8Array): this {
    this.word(bytes.length);
    const at = (i: number) => bytes[i] ?? 0;
    for (let i = 0; i < bytes.length; i += 4) {
      this.word(at(i) | (at(i + 1) << 8) | (at(i + 2) << 16) | (at(i + 3) << 24));
    }
    return this;
  }

  tensor({ dtype, shape, data }: Tensor): this {
    const [dtypeIndex, size] = [DTYPES.indexOf(dtype), data.length];
    if (Array.isArray(data)) {
      const { bytes, offsets } = packTexts(data);
      this.staged.push({ dtypeIndex, size, data: bytes, offsets });
    } else {
      this.staged.push({ dtypeIndex, size, data });
    }
    return this.sizes(shape);
  }

  /** A vector of a numeric dtype from its bytes, which need not be aligned. */
  elements(dtype: NumericDType, bytes: Uint8Array): this {
    const size = Math.floor(bytes.length / ARRAY_TYPES[dtype].BYTES_PER_ELEMENT);
    const data = bytes.subarray(0, size * ARRAY_TYPES[dtype].BYTES_PER_ELEMENT);
    this.staged.push({ dtypeIndex: DTYPES.indexOf(dtype), size, data, isRaw: true });
    return this.sizes([size]);
  }

  bytes(bytes: Uint8Array): this {
    this.staged.push({ dtypeIndex: DTYPES.indexOf("uint8"), size: bytes.length, data: bytes });
    return this.word(1).word(bytes.length);
  }

  /** A vector of bytes, in which null is an empty element. */
  pieces(pieces: readonly (Uint8Array | null)[]): this {
    const offsets = new Uint32Array(pieces.length + 1);
    let end = 0;
    for (let i = 0; i < pieces.length; i++) offsets[i + 1] = end += pieces[i]?.length ?? 0;
    checkSize(end, "the length of all the bytes");
    const size = pieces.length;
    this.staged.push({
      dtypeIndex: DTYPES.indexOf("bytes"),
      size,
      data: NO_BYTES,
      offsets,
      pieces,
    });
    return this.sizes([size]);
  }

  tensors(tensors: readonly Tensor[]): this {
    return this.list(tensors, (tensor) => this.tensor(tensor));
  }

  sizes(sizes: readonly number[]): this {
    this.word(sizes.length);
    for (let i = 0; i < sizes.length; i++) this.word(sizes[i]!);
    return this;
  }

  optional<T>(value: T | null | undefined, write: (value: T) => void): this {
    if (this.startOptional(value)) write(value);
    return this;
  }

  /** The same without a closure. If it returns true, the caller writes the value. */
  startOptional<T>(value: T | null | undefined): value is T {
    const isGiven = value !== undefined && value !== null;
    this.flag(isGiven);
    return isGiven;
  }

  list<T>(items: readonly T[], write: (item: T, index: number) => void): this {
    this.word(items.length);
    // Not forEach, which would skip holes that the length counts.
    for (let i = 0; i < items.length; i++) write(items[i]!, i);
    return this;
  }

  /** Copies the tensors' elements, for a request that is kept while the user may change them. */
  snapshot(): this {
    for (const tensor of this.staged) tensor.data = copyOf(tensor.data);
    return this;
  }

  append(other: Request): this {
    for (const word of other.words) this.words.push(word);
    for (const tensor of other.staged) this.staged.push(tensor);
    return this;
  }
}
