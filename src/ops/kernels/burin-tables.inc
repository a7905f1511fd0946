/* The table of each file of kernels, which ends with an entry that has no name. */

/* The standard's operators. No name occurs in two of its domains. */
STANDARD(burin_attention_operators)
STANDARD(burin_binary_operators)
STANDARD(burin_cast_operators)
STANDARD(burin_control_operators)
STANDARD(burin_convolution_operators)
STANDARD(burin_einsum_operators)
STANDARD(burin_feature_operators)
STANDARD(burin_gather_operators)
STANDARD(burin_generator_operators)
STANDARD(burin_gguf_operators)
STANDARD(burin_image_operators)
STANDARD(burin_layout_operators)
STANDARD(burin_linear_attention_operators)
STANDARD(burin_linear_model_operators)
STANDARD(burin_matrix_operators)
STANDARD(burin_normalization_operators)
STANDARD(burin_order_operators)
STANDARD(burin_packing_operators)
STANDARD(burin_pool_operators)
STANDARD(burin_quantization_operators)
STANDARD(burin_recurrent_operators)
STANDARD(burin_reduction_operators)
STANDARD(burin_region_operators)
STANDARD(burin_resize_operators)
STANDARD(burin_rotary_operators)
STANDARD(burin_scatter_operators)
STANDARD(burin_sequence_operators)
STANDARD(burin_shape_operators)
STANDARD(burin_signal_operators)
STANDARD(burin_text_operators)
STANDARD(burin_training_operators)
STANDARD(burin_tree_operators)
STANDARD(burin_unary_operators)

/* ONNX Runtime's operators, with their domains. Those of the default domain serve the opsets at
 * which the standard has none of that name. */

/* Decoders and encoders. */
RUNTIME("", burin_default_normalization_operators)
RUNTIME("com.microsoft", burin_group_query_operators)
RUNTIME("com.microsoft", burin_hybrid_operators)
RUNTIME("com.microsoft", burin_microsoft_linear_attention_operators)
RUNTIME("com.microsoft", burin_microsoft_rotary_operators)
RUNTIME("com.microsoft", burin_multi_head_operators)
RUNTIME("com.microsoft", burin_summing_norm_operators)

/* Fused graphs and old models. */
RUNTIME("", burin_borrowed_default_operators)
RUNTIME("", burin_experimental_operators)
RUNTIME("", burin_experimental_unary_operators)
RUNTIME("com.microsoft", burin_borrowed_operators)
RUNTIME("com.microsoft", burin_converter_operators)
RUNTIME("com.microsoft", burin_fused_convolution_operators)
RUNTIME("com.microsoft", burin_fused_product_operators)
RUNTIME("com.microsoft", burin_gelu_operators)
RUNTIME("com.microsoft", burin_group_norm_operators)
RUNTIME("com.microsoft", burin_microsoft_order_operators)
RUNTIME("com.microsoft", burin_microsoft_unary_operators)
RUNTIME("com.microsoft.nchwc", burin_blocked_layout_operators)

/* Quantized graphs. */
