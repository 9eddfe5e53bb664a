"""Answers a JSON list of calls on standard input with what TensorFlow gives."""

import json
import sys

# Before TensorFlow, whose own copy of zstd would take the place of libzstd, and crash pyarrow.
import pyarrow.parquet

import features
import files
import learning
import tables
import numpy as np
import safetensors.numpy
import tensorflow as tf
from tensorflow.python.util import nest as private_nest  # the "up to" functions


def from_plain(value):
    if isinstance(value, list):
        return [from_plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    return tf.reshape(tf.constant(value["values"], value["dtype"]), value["shape"])


def to_plain(value):
    if isinstance(value, (list, tuple)):
        return [to_plain(item) for item in value]
    if not tf.is_tensor(value):
        return None
    items = np.reshape(value.numpy(), -1).tolist()
    values = [item.decode() if isinstance(item, bytes) else item for item in items]
    return {"dtype": value.dtype.name, "shape": value.shape.as_list(), "values": values}


def attempt(call, *args):
    try:
        return call(*args)
    except (tf.errors.NotFoundError, tf.errors.UnimplementedError):
        return "no kernel"
    except (tf.errors.OpError, ValueError, TypeError, IndexError):
        return "error"


OPERATIONS = {
    "tile": lambda x, counts: tf.tile(x, tf.constant(counts + [1] * (x.ndim - len(counts)), tf.int32)),
    "gather": lambda x, indices, axis: tf.gather(x, indices, axis=axis),
    "where": tf.compat.v1.where,
    "stack": tf.stack,
    "concat": tf.concat,
    "unstack": lambda x, axis: tf.unstack(x, axis=axis),
    "slice": lambda x, begin, size: tf.slice(x, tf.constant(begin, tf.int32), tf.constant(size, tf.int32)),
    "transpose": lambda x, perm=None: tf.transpose(x, None if perm is None else tf.constant(perm, tf.int32)),
    "cast": tf.cast,
    "add": tf.add,
    "sub": tf.subtract,
    "mul": tf.multiply,
    "div": tf.truediv,
}


def operation(name, args):
    return to_plain(OPERATIONS[name](*from_plain(args)))


def array(options, calls):
    made = tf.TensorArray(
        options["dtype"],
        options["size"],
        dynamic_size=options["dynamicSize"],
        clear_after_read=options["clearAfterRead"],
        infer_shape=options["inferShape"],
        element_shape=options.get("elementShape"),
    )

    def call(name, args):
        given = [tf.constant(arg, tf.int32) if isinstance(arg, list) else from_plain(arg) for arg in args]
        return to_plain(getattr(made, name)(*given))

    return [[attempt(call, each["name"], each["args"]), int(made.size())] for each in calls]


def table(default, empty_key, deleted_key, calls):
    default, empty_key, deleted_key = from_plain([default, empty_key, deleted_key])
    made = tf.lookup.experimental.DenseHashTable(
        empty_key.dtype, default.dtype, default, empty_key, deleted_key
    )

    def call(name, args):
        return to_plain(getattr(made, name)(*from_plain(args)))

    return [[attempt(call, each["name"], each["args"]), int(made.size())] for each in calls]


NESTS = {
    "flatten": tf.nest.flatten,
    "isNested": tf.nest.is_nested,
    "paths": lambda s: list(private_nest.yield_flat_paths(s)),
    "pack": tf.nest.pack_sequence_as,
    "assertSame": tf.nest.assert_same_structure,
    "map": lambda *structures: tf.nest.map_structure(lambda *leaves: list(leaves), *structures),
    "flattenUpTo": private_nest.flatten_up_to,
    "mapUpTo": lambda shallow, *s: private_nest.map_structure_up_to(shallow, lambda *parts: list(parts), *s),
}


def conversions(lists, rank, dtype, fill, shape):
    ragged = tf.ragged.constant(lists, dtype, ragged_rank=rank - 1)
    sparse = ragged.to_sparse()
    present = tf.ones_like(ragged, tf.bool)
    return to_plain(
        [
            [ragged.flat_values, ragged.nested_row_splits],
            [sparse.indices, sparse.values, sparse.dense_shape],
            [ragged.to_tensor(fill, shape=[None] + shape), present.to_tensor(shape=[None] + shape)],
            tf.sparse.to_dense(sparse, fill),
        ]
    )


KINDS = {
    "operation": operation,
    "array": array,
    "table": table,
    "safetensors": lambda file: safetensors.numpy.save(safetensors.numpy.load(bytes.fromhex(file))).hex(),
    "nest": lambda name, args: NESTS[name](*args),
    "conversions": conversions,
    **features.KINDS,
    **files.KINDS,
    **learning.KINDS,
    **tables.KINDS,
}

json.dump([attempt(KINDS[kind], *args) for kind, *args in json.load(sys.stdin)], sys.stdout)
