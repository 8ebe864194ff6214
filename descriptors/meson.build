bundled_blobs = files(
  'object_detection/protos/optimizer.b64',
  'object_detection/protos/preprocessor.b64',
  'object_detection/protos/train.b64',
  'tensorflow/core/framework/attr_value.b64',
  'tensorflow/core/framework/function.b64',
  'tensorflow/core/framework/graph.b64',
  'tensorflow/core/framework/node_def.b64',
  'tensorflow/core/framework/op_def.b64',
  'tensorflow/core/framework/reader_base.b64',
  'tensorflow/core/framework/remote_fused_graph_execute_info.b64',
  'tensorflow/core/framework/resource_handle.b64',
  'tensorflow/core/framework/tensor.b64',
  'tensorflow/core/framework/tensor_shape.b64',
  'tensorflow/core/framework/types.b64',
  'tensorflow/core/framework/versions.b64',
)
bundled_flatbuffers_blobs = files('tflite/schema.b64')
