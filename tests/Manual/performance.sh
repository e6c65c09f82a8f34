skip '' "it measures speed, which takes minutes, and often a GPU. The benchmarks have a step of their own."
