# Sorts what a class handed in by learner.
gpuhost_add_part(downloads USES model starters)
