import { decodeText, unpackTexts } from "../base/text.js";
import { allocate, ARRAY_TYPES, DTYPES, type DType, type NumericData } from "../tensor/dtype.js";
import { sizeOf } from "../tensor/shape.js";
import { Tensor } from "../tensor/tensor.js";

/** A tensor that still lies in the heap. It lasts until its call ends. */
export class HeapTensor {
  constructor(
    private readonly heap: ArrayBuffer,
    readonly shape: number[],
    readonly dtype: DType,
    private readonly offsetsAddress: number,
    private readonly stretches: { address: number; length: number }[],
  ) {}

  /** Copies it out: to new memory, or to the start of `out`, which has its dtype and the room. */
  copy(out?: Tensor): Tensor {
    const { dtype, shape, stretches } = this;
    const size = sizeOf(shape);
    if (dtype === "string" || dtype === "bytes") {
      const offsets = new Uint32Array(this.heap, this.offsetsAddress, size + 1);
      const bytes = new Uint8Array(this.heap, stretches[0]!.address, offsets[size]);
      return new Tensor(dtype, shape, unpackTexts({ bytes, offsets }, dtype));
    }
    const data = out ? (out.data as NumericData).subarray(0, size) : allocate(dtype, size);
    let done = 0;
    // In its own type, since asking a small array for its buffer makes the engine allocate one.
    for (const { address, length } of stretches) {
      const count = length / data.BYTES_PER_ELEMENT;
      data.set(new ARRAY_TYPES[dtype](this.heap, address, count) as never, done);
      done += count;
    }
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
    const readStretch = () => ({ address: this.word(), length: this.word() });
    return new HeapTensor(this.heap, shape, this.dtype(), this.word(), this.list(readStretch));
  }

  tensor<D extends DType = DType>(): Tensor<D> {
    return this.heapTensor().copy() as Tensor<D>;
  }

  /** `out` has a tensor to fill for some of them. */
  tensors(out: readonly (Tensor | undefined)[] = []): Tensor[] {
    return this.list(() => this.heapTensor()).map((tensor, i) => tensor.copy(out[i]));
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
