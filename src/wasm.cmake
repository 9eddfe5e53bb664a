# A page downloads the whole module, and most of the code only plans and checks. So it is compiled for
# size, apart from the kernels. -Oz everywhere would save a fifth more, but halves the speed of loops.
set(wasm_features -msimd128 -fwasm-exceptions)
target_compile_options(tensornest_core PUBLIC ${wasm_features} PRIVATE -Os -fno-rtti)
target_link_options(tensornest_core PUBLIC ${wasm_features})

function(optimise_unit name level)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/tensornest_core.dir/Unity/unity_${name}_cxx.cxx)
  set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS ${level})
endfunction()

# Takes the files out of their folders' units, into one of their own.
function(compile_for_speed name)
  list(TRANSFORM ARGN APPEND .cpp OUTPUT_VARIABLE files)
  set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${name})
  optimise_unit(${name} -O3)
endfunction()

# These leave their loops to kernels elsewhere.
optimise_unit(expression -Oz)
optimise_unit(dataset -Oz)
set_source_files_properties(dataset/fetched.cpp dataset/reading.cpp dataset/transforms.cpp PROPERTIES UNITY_GROUP routing)
optimise_unit(time -Oz)
set(record_rules pipeline/lessons pipeline/live_steps prensor/from_tensors prensor/present_fields prensor/unite)
list(TRANSFORM record_rules APPEND .cpp)
set_source_files_properties(${record_rules} PROPERTIES UNITY_GROUP record_rules)
optimise_unit(record_rules -Oz)
optimise_unit(history -O2)
optimise_unit(tokenizer -Oz)
set(csv_rules delimiter header reader row_log start table)
list(TRANSFORM csv_rules REPLACE .+ formats/csv/\\0.cpp)
set_source_files_properties(${csv_rules} PROPERTIES UNITY_GROUP csv_rules)
optimise_unit(csv_rules -Oz)

compile_for_speed(column_kernels
  base/crc base/hash base/text base/utf8
  tensor/arithmetic tensor/compare tensor/convert tensor/float16 tensor/strided tensor/take
  prensor/blocks prensor/dense prensor/index_tensors prensor/partition prensor/partitioned prensor/sparse)
compile_for_speed(feature_kernels
  rows/choose rows/groups rows/key_index rows/matcher rows/sort rows/windows
  time/clock_time time/iso_time time/kernels time/zone)
compile_for_speed(format_kernels
  formats/values formats/json/lexer formats/json/number formats/json/shredder
  formats/parquet/bits formats/parquet/levels formats/proto/message formats/proto/wire
  formats/arrow/import formats/json/render formats/tfrecord/read formats/tfrecord/write)
compile_for_speed(writer_kernels formats/shortest_decimal formats/text_values formats/json/write)
compile_for_speed(csv_kernels
  formats/csv/block formats/csv/cell formats/csv/column formats/csv/lane formats/csv/row formats/csv/survey)
# These have no long loops, but a call on one record spends its time in them.
compile_for_speed(small_call_kernels
  base/buffer formats/input_window tensor/shape tensor/tensor formats/json/assemble formats/json/merged formats/json/slot)
set(tokenizer_kernels bpe draft encoder merges pre_tokenizer scanners unigram word_cache)
list(TRANSFORM tokenizer_kernels PREPEND tokenizer/)
compile_for_speed(tokenizer_kernels ${tokenizer_kernels})
set(tokenizer_loops added_tokens charsmap decoder json_tree normal_forms normalizer pattern rank_table rows vocabulary word_piece)
list(TRANSFORM tokenizer_loops REPLACE .+ tokenizer/\\0.cpp)
set_source_files_properties(${tokenizer_loops} PROPERTIES UNITY_GROUP tokenizer_loops)
compile_for_speed(request_kernels learning/vocabulary pipeline/loops pipeline/request_reader)
compile_for_speed(container_kernels
  lookup/key_map lookup/lookup_table lookup/values tensor_array/pages tensor_array/write dataset/permutation
  expression/program/evaluator expression/program/kernel)
