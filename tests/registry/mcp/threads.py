from concurrent.futures import ThreadPoolExecutor

from django.db import connection


def in_thread(function, **arguments):
    def run():
        try:
            return function(**arguments)
        finally:
            connection.close()

    pool = ThreadPoolExecutor(1)
    future = pool.submit(run)
    pool.shutdown(wait=False)
    return future
