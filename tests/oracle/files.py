"""Writes and reads files with TensorFlow, pyarrow and NumPy. Each takes the path of its file."""

import decimal
import math

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import tensorflow as tf


def plain(value):
    """As JSON holds it without loss. Numbers are text, and nulls in objects are left out."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return {"#hex": value.hex()}
    if isinstance(value, (float, np.floating)):
        return {"#float": "NaN" if math.isnan(value) else repr(float(value)).replace("inf", "Infinity")}
    if isinstance(value, decimal.Decimal):
        return {"#decimal": format(value, "f")}
    return {"#int": str(value)} if isinstance(value, int) and not isinstance(value, bool) else value


def value_of(scalar):
    """Times are their integers, maps are lists of entries, and a null list is an empty one."""
    kind = scalar.type
    if pa.types.is_dictionary(kind) or pa.types.is_run_end_encoded(kind):
        return value_of(scalar.value) if scalar.is_valid else None
    if isinstance(scalar, pa.ListScalar):
        return [value_of(item) for item in scalar.values] if scalar.is_valid else []
    if not scalar.is_valid:
        return None
    if pa.types.is_struct(kind):
        return {field.name: value_of(scalar[i]) for i, field in enumerate(kind)}
    return scalar.value if pa.types.is_temporal(kind) else scalar.as_py()


def records_of(table):
    table.validate(full=True)
    columns = [[value_of(item) for item in column] for column in table.columns]
    return plain([dict(zip(table.column_names, row)) for row in zip(*columns)])


def sample_table(for_parquet):
    random = np.random.default_rng(1)
    count = 3000

    def column(kind, make):
        return pa.array([None if random.random() < 0.2 else make() for _ in range(count)], kind)

    def number(most=99):
        return int(random.integers(most))

    def some(make):
        return [None if random.random() < 0.1 else make() for _ in range(number(4))]

    def word():
        return "wörd " * number(6)

    def cents():
        return decimal.Decimal(number(10**9) - 10**8).scaleb(-2)

    point = pa.struct([("x", pa.int16()), ("tags", pa.list_(pa.string()))])
    columns = {
        "u64": column(pa.uint64(), lambda: 2**64 - 1 - number()),
        "i8": column(pa.int8(), lambda: -number()),
        "f16": pa.array(random.random(count).astype(np.float16)),
        "f32": column(pa.float32(), random.random),
        "flag": column(pa.bool_(), lambda: number(2) == 1),
        "text": column(pa.large_string(), word),
        "fixed": column(pa.binary(3), lambda: random.bytes(3)),
        "category": column(pa.string(), word).dictionary_encode(),
        "day": column(pa.date32(), lambda: number(30000)),
        "clock": column(pa.time64("us"), lambda: number(10**10)),
        "at": column(pa.timestamp("ns", "UTC"), lambda: number(10**18)),
        "price": column(pa.decimal128(12, 2), cents),
        "wide": column(pa.decimal256(60, 2), lambda: cents() * 10**15),
        "points": column(pa.list_(point), lambda: some(lambda: {"x": number(), "tags": some(word)})),
        "matrix": column(pa.list_(pa.large_list(pa.float64())), lambda: some(lambda: some(random.random))),
        "map": column(pa.map_(pa.string(), pa.int64()), lambda: {f"k{i}": number() for i in range(number(3))}),
        "nothing": pa.nulls(count),
    }
    if not for_parquet:
        points = pa.array([{"x": 1, "tags": ["a"]}, {"x": None, "tags": None}], point)
        columns |= {
            "pair": column(pa.list_(pa.int32(), 2), lambda: [number(), number()]),
            "view": column(pa.string_view(), word),
            "list_view": column(pa.list_view(pa.int32()), lambda: some(number)),
            "objects": pa.DictionaryArray.from_arrays(column(pa.uint8(), lambda: number(2)), points),
            "runs": pa.RunEndEncodedArray.from_arrays([7, 8, count], ["a", None, "b"]),
            "span": column(pa.duration("s"), number),
        }
    return pa.table(columns)


def write_parquet(path, options):
    pq.write_table(sample_table(True), path, row_group_size=1100, data_page_size=2000, **options)
    return read_parquet(path)


def read_parquet(path):
    return records_of(pq.read_table(path))


def write_arrow(path, form, compression):
    table = sample_table(False)
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with getattr(pa.ipc, f"new_{form}")(path, table.schema, options=options) as writer:
        writer.write_table(table, max_chunksize=1100)
    return records_of(table)


def write_growing_dictionaries(path):
    kind = pa.schema([("v", pa.dictionary(pa.int32(), pa.string()))])
    with pa.ipc.new_stream(path, kind, options=pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)) as writer:
        for words in (["a", "b"], ["a", "b", "c"], ["z"]):
            writer.write_batch(pa.record_batch([pa.array(words).dictionary_encode()], kind))
    return read_arrow(path, "stream")


def write_long_feather(path):
    """Its buffers take many linked LZ4 blocks."""
    table = pa.table({"v": np.arange(60_000) % 9001})
    with pa.ipc.new_file(path, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(table)
    return records_of(table)


def read_arrow(path, form):
    return records_of(getattr(pa.ipc, f"open_{form}")(path).read_all())


def write_npy(path, dtype, order):
    array = np.array((np.arange(24) * 5).reshape(2, 3, 4).astype(dtype), order=order)
    np.save(path, array)
    return plain(array.tolist())


def read_npy(path):
    array = np.load(path)
    return [array.dtype.name if array.dtype.kind not in "SU" else array.dtype.kind, plain(array.tolist())]


def write_examples(path, compression, is_sequence):
    def feature(i, name):
        if name == "ints":
            return tf.train.Feature(int64_list=tf.train.Int64List(value=[-(2**63), i][: i % 3]))
        if name == "floats":
            return tf.train.Feature(float_list=tf.train.FloatList(value=[i / 7] * (i % 4)))
        return tf.train.Feature(bytes_list=tf.train.BytesList(value=[bytes([i % 256, 0])] * (i % 2)))

    with tf.io.TFRecordWriter(path, compression) as writer:
        for i in range(300):
            features = tf.train.Features(feature={name: feature(i, name) for name in ("ints", "floats", "bytes")})
            steps = {"steps": tf.train.FeatureList(feature=[feature(k, "ints") for k in range(i % 5)])}
            lists = tf.train.FeatureLists(feature_list=steps)
            example = tf.train.SequenceExample(context=features, feature_lists=lists) if is_sequence else tf.train.Example(features=features)
            writer.write(example.SerializeToString())
    dtypes = {"ints": "int64", "floats": "float32", "bytes": "string"}
    return read_examples(path, compression, dtypes, {"steps": "int64"} if is_sequence else {})


def read_examples(path, compression, dtypes, list_dtypes):
    def ragged(kinds):
        return {name: tf.io.RaggedFeature(tf.as_dtype(dtype)) for name, dtype in kinds.items()}

    serialized = list(tf.data.TFRecordDataset(path, compression).as_numpy_iterator())
    if list_dtypes:
        context, lists, _ = tf.io.parse_sequence_example(serialized, ragged(dtypes), ragged(list_dtypes))
        parsed = context | lists
    else:
        parsed = tf.io.parse_example(serialized, ragged(dtypes))
    return plain([dict(zip(parsed, row)) for row in zip(*(column.to_list() for column in parsed.values()))])


KINDS = {name: function for name, function in list(globals().items()) if name.startswith(("read_", "write_"))}
