# What the stand-ins for cuBLAS and cuBLASLt share: statuses, views of memory, and their product.
gpuhost_add_emulator_part(blas USES libraries product LINKS Boost::headers)
