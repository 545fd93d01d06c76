import os

os.environ["TQDM_DISABLE"] = "1"
