"""Native TensorFlow's table. Each line of input looks every key up, and answers "right" or "wrong"."""

import sys

import numpy as np
import tensorflow as tf

COUNT, BATCH = 1_000_000, 4096

random = np.random.default_rng(5)
keys = random.integers(0, 2**62, COUNT)
table = tf.lookup.experimental.DenseHashTable(
    tf.int64, tf.float32, default_value=-1.0, empty_key=-1, deleted_key=-2
)
table.insert(keys, np.arange(COUNT, dtype=np.float32))
order = random.permutation(COUNT)
batches = [tf.constant(keys[order[at : at + BATCH]]) for at in range(0, COUNT, BATCH)]

for line in sys.stdin:
    found = [table.lookup(batch) for batch in batches]
    is_right = line.strip() != "check" or np.array_equal(np.concatenate(found), order)
    print("right" if is_right else "wrong", flush=True)
