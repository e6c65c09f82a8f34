skip '' "it is a long check, which needs a quiet machine or a GPU."
