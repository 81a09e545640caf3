import os

from logitlab.running.threads import ONE_THREAD

os.environ.update(ONE_THREAD)  # tests run side by side, and BLAS threads would fight for the cores
