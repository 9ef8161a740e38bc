"""The environment variables by which the runner speaks to the code in a notebook's kernel."""

WORK_FOLDER = "NRLIB_WORK_FOLDER"  # where the run keeps checkpoints and what it records
TEXT_PROGRESS = "NRLIB_TEXT_PROGRESS"  # nobody watches the notebook, so progress goes to the log
ACCEPT_STALE = "NRLIB_ACCEPT_STALE"  # the user accepts checkpoints of other code or data
STEP_ASIDE = "NRLIB_STEP_ASIDE"  # raise StageBusy instead of waiting for a stage that another process trains
