import os

os.environ["TQDM_DISABLE"] = "1"  # tqdm reads it once, when it is first imported


def pytest_configure():
    from blocknorm.core.threads import limit_blas_threads

    limit_blas_threads()  # the tests already run on every core
