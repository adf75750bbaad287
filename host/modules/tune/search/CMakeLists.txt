# Chooses which case of a large sweep to try next.
gpuhost_add_part(tune_search)
# A fused multiply-add rounds differently, which could change where a seed leads.
target_compile_options(gpuhost_tune_search PRIVATE -ffp-contract=off)
