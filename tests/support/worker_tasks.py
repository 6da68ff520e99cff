"""Tasks for `Workers`, in a module that a spawned process can import."""

import os

from connote_core.errors import InputError


async def with_process_id(engine, batch):
    return batch, os.getpid()


async def die_in_a_child(engine, batch):
    if os.getpid() not in batch:
        os._exit(1)


async def refuse_in_a_child(engine, batch):
    if os.getpid() not in batch:
        raise InputError("refused")
