"""The settings of the `paper` profile in notebooks 02, 04 and 05."""

# The thesis states these.
MODEL = "facebook/bart-base"
TRAIN_COUNT = 100_000
VALIDATION_COUNT = 2000
TEST_COUNT = 2000
ARITH_STEPS = 500_501  # one pass over all 16 million operations within ±1000, 32 a step

# These are our choice. The rate and the batch size are those of the author's later work.
BATCH_SIZE = 32
LEARNING_RATE = 1e-5
STEPS = 156_250  # 50 epochs
VALIDATIONS = 50
PATIENCE = 5
DROPOUT = 0.1
STAGE_RATE = 5e-5
INNER_RATE = 1e-4  # that of DG-MAML's authors
