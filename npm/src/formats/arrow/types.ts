// Arrow's types as fields, and the reverse.
import type { DataType, Field } from "@uwdata/flechette";
import type { ArrayLayout } from "../../base/enums.generated.js";
import { failToLoad, orCorrupt } from "../../base/library.js";
import type { FieldList, FieldSchema } from "../../schema/schema.js";
import { timeField, type TimeUnit } from "../../schema/time.js";
import type { DType, NumericDType } from "../../tensor/dtype.js";
import { decimalDType, whyUnsupported, type Decimal } from "../columns/decimal.js";
import type { Stored } from "../columns/selection.js";
import type { Hidden, PreparedSchema } from "./schema.js";

export async function loadFlechette() {
  try {
    return await import("@uwdata/flechette");
  } catch (error) {
    failToLoad("@uwdata/flechette", error);
  }
}
export type Flechette = Awaited<ReturnType<typeof loadFlechette>>;

/** How the arrays of a type lie in a batch. */
export interface Form {
  layout: ArrayLayout;
  hasValidity: boolean;
  /** The dtypes of its other buffers. */
  buffers: NumericDType[];
  width?: number;
  decimal?: Decimal;
  /** The arrays that follow it in a batch. Those of a struct have names. */
  children: (Form & { name?: string })[];
  dictionary?: { id: number; values: Form };
  /** Of its values, unless it has children or a dictionary. */
  field?: FieldSchema;
  unsupported?: string;
}

export interface ArrowField extends Stored<ArrowField> {
  form: Form;
}

const UNITS: TimeUnit[] = ["s", "ms", "us", "ns"];

function leafForm(field: FieldSchema): Form {
  return {
    layout: "numbers",
    hasValidity: true,
    buffers: [field.dtype as NumericDType],
    children: [],
    field,
  };
}

function formOf(library: Flechette, type: DataType, version: number, hidden?: Hidden): Form {
  const { Type } = library;
  const fields = "children" in type ? type.children : [];
  const children = fields.map((field, i) => ({
    ...formOf(library, field.type, version, hidden?.children[i]),
    name: field.name || "", // a file may leave it out
  }));
  const form = (layout: Form["layout"], buffers: NumericDType[], rest?: Partial<Form>): Form => ({
    layout,
    hasValidity: true,
    buffers,
    children,
    ...rest,
  });
  const isLarge = (
    [Type.LargeBinary, Type.LargeUtf8, Type.LargeList, Type.LargeListView] as number[]
  ).includes(type.typeId);
  const offsets = isLarge ? "int64" : "int32";
  const text = (dtype: DType) => ({ field: { dtype } });
  switch (type.typeId) {
    case Type.Null:
      return form("null", [], { hasValidity: false, field: {} });
    case Type.Bool:
      return form("bits", ["uint8"], {
        field: { dtype: "bool" },
        unsupported: hidden?.unsupported,
      });
    case Type.Int:
      return leafForm({ dtype: `${type.signed ? "" : "u"}int${type.bitWidth}` });
    case Type.Float:
      return leafForm({ dtype: (["float16", "float32", "float64"] as const)[type.precision] });
    case Type.Date:
      return leafForm(timeField("date", type.unit === library.DateUnit.DAY ? "day" : "ms"));
    case Type.Time:
      return leafForm(timeField("time", UNITS[type.unit]!));
    case Type.Timestamp:
      return leafForm(timeField("timestamp", UNITS[type.unit]!, type.timezone));
    case Type.Duration:
      return leafForm(timeField("duration", UNITS[type.unit]!));
    case Type.Decimal:
      return form("fixedBytes", ["uint8"], {
        width: type.bitWidth / 8,
        decimal: type,
        ...text(decimalDType(type)),
        unsupported: whyUnsupported(type),
      });
    case Type.FixedSizeBinary:
      return form("fixedBytes", ["uint8"], { width: type.stride, ...text("bytes") });
    case Type.Binary:
    case Type.LargeBinary:
      return form("bytes", [offsets, "uint8"], text("bytes"));
    case Type.Utf8:
    case Type.LargeUtf8:
      return form("bytes", [offsets, "uint8"], text("string"));
    case Type.BinaryView:
    case Type.Utf8View:
      return form("views", ["uint8"], text(type.typeId === Type.Utf8View ? "string" : "bytes"));
    case Type.Map:
      children[0]!.children.forEach((child, i) => (child.name = ["key", "value"][i] ?? child.name));
      return form("list", [offsets]);
    case Type.List:
    case Type.LargeList:
      return form("list", [offsets]);
    case Type.ListView:
    case Type.LargeListView:
      return form("listView", [offsets, offsets]);
    case Type.FixedSizeList:
      return form("fixedList", [], { width: type.stride });
    case Type.Struct:
      return form("struct", []);
    case Type.RunEndEncoded:
      return form("runs", [], { hasValidity: false });
    case Type.Dictionary:
      return form("dictionary", formOf(library, type.indices, version).buffers, {
        dictionary: { id: type.id, values: formOf(library, type.dictionary, version, hidden) },
      });
    case Type.Union:
      return form("null", type.mode === library.UnionMode.Dense ? ["int8", "int32"] : ["int8"], {
        hasValidity: version < library.Version.V5,
        unsupported: "a union",
      });
    case Type.Interval:
      return form("null", ["uint8"], { unsupported: "an interval" });
    default:
      throw new RangeError("a field has no type");
  }
}

/** Lists, dictionaries and runs are collapsed into the field of their values. */
function fieldOf(name: string, top: Form): ArrowField {
  let form = top;
  let listDepth = 0;
  while (!form.unsupported && !form.field && form.layout !== "struct") {
    if (/list/i.test(form.layout)) listDepth++;
    form = form.dictionary?.values ?? form.children.at(-1)!;
  }
  return {
    name,
    form: top,
    field: { ...(form.field ?? { fields: {} }), ...(listDepth > 0 && { listDepth }) },
    children: form.unsupported ? [] : form.children.map((child) => fieldOf(child.name!, child)),
    unsupported: form.unsupported,
  };
}

export function storedFields(library: Flechette, { ipc, hidden }: PreparedSchema): ArrowField[] {
  return orCorrupt("the schema", () => {
    const { fields, version = 0 } = library.tableFromIPC(ipc).schema;
    return fields.map(({ name, type }, i) =>
      fieldOf(name || "", formOf(library, type, version, hidden[i])),
    );
  });
}

export function arrowFields(library: Flechette, fields: FieldList): Field[] {
  return fields.map(({ name, field, children }) => {
    let type = field.fields
      ? library.struct(arrowFields(library, children))
      : arrowType(library, field);
    for (let level = 0; level < (field.listDepth ?? 0); level++)
      type = library.list(library.field("item", type));
    return library.field(name, type);
  });
}

function arrowType(library: Flechette, { dtype, temporal, unit, timeZone }: FieldSchema): DataType {
  if (temporal === "date") return unit === "day" ? library.dateDay() : library.dateMillisecond();
  if (temporal) return library[temporal](UNITS.indexOf(unit!) as 0 | 1 | 2 | 3, timeZone);
  if (dtype === undefined) return library.nullType();
  return dtype === "string" ? library.utf8() : library[dtype === "bytes" ? "binary" : dtype]();
}
