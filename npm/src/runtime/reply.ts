import { decodeText, decodeTexts } from "../base/text.js";
import { allocate, ARRAY_TYPES, DTYPES, type DType, type NumericData } from "../tensor/dtype.js";
import { sizeOf } from "../tensor/shape.js";
import { Tensor } from "../tensor/tensor.js";

/** A tensor that still lies in the heap. It lasts until its call ends. */
export class HeapTensor {
  constructor(
    private readonly heap: ArrayBuffer,
    readonly shape: number[],
    readonly dtype: DType,
    private readonly address: number,
    private readonly offsetsAddress: number,
  ) {}

  /** Copies it out: to new memory, or to the start of `out`, which has its dtype and the room. */
  copy(out?: Tensor): Tensor {
    const { heap, dtype, shape } = this;
    const size = sizeOf(shape);
    if (dtype === "string" || dtype === "bytes") {
      const offsets = new Uint32Array(heap, this.offsetsAddress, size + 1);
      const bytes = new Uint8Array(heap, this.address, offsets[size]);
      const data =
        dtype === "string"
          ? decodeTexts(bytes, offsets)
          : Array.from({ length: size }, (_, i) => bytes.slice(offsets[i], offsets[i + 1]));
      return new Tensor(dtype, shape, data);
    }
    const source = new ARRAY_TYPES[dtype](heap, this.address, size);
    const data = out ? (out.data as NumericData).subarray(0, size) : allocate(dtype, size);
    data.set(source as never);
    return new Tensor(dtype, shape, data);
  }
}

/** Reads the results of one call, in the form that bindings/message.h describes. */
export class Reply {
  readonly #words: Uint32Array;
  #next = 0;

  constructor(
    private readonly heap: ArrayBuffer,
    address: number,
  ) {
    this.#words = new Uint32Array(heap, address);
  }

  word(): number {
    return this.#words[this.#next++]!;
  }

  flag(): boolean {
    return this.word() !== 0;
  }

  uint64(): bigint {
    return BigInt(this.word()) | (BigInt(this.word()) << 32n);
  }

  dtype(): DType {
    return DTYPES[this.word()]!;
  }

  string(): string {
    const length = this.word();
    const address = this.#words.byteOffset + 4 * this.#next;
    this.#next += Math.ceil(length / 4);
    return decodeText(new Uint8Array(this.heap, address, length).slice());
  }

  heapTensor(): HeapTensor {
    const shape = this.list(() => this.word());
    return new HeapTensor(this.heap, shape, this.dtype(), this.word(), this.word());
  }

  tensor<D extends DType = DType>(): Tensor<D> {
    return this.heapTensor().copy() as Tensor<D>;
  }

  optional<T>(read: () => T): T | undefined {
    return this.flag() ? read() : undefined;
  }

  list<T>(read: () => T): T[] {
    const items: T[] = [];
    for (let left = this.word(); left > 0; left--) items.push(read());
    return items;
  }
}
