"""Debiasing's share of a server: its routes, here or through the debias service, and the work behind them."""

import asyncio
from functools import cached_property, partial
from typing import TYPE_CHECKING

from fastapi import FastAPI

from connote.servers.background import BackgroundTask, run_in_background
from connote.servers.components import Components
from connote.settings import revealed
from connote_core.debias.routes import DebiasRoutes
from connote_core.errors import UnavailableError
from connote_core.profiling.engine import Engine
from connote_core.service.loader import Loader
from connote_debias.service.schemas import SCHEMAS
from connote_gateway.clients.debias import RemoteDebias

if TYPE_CHECKING:
    from connote_debias.jobs.storage import Storage
    from connote_debias.service.runs import Runs


class Debiasing:
    def __init__(self, components: Components) -> None:
        self._components = components
        self._settings = components.settings
        self._background_tasks: list[BackgroundTask] = []
        self.redis_url = revealed(components.settings.jobs_redis_url or components.settings.redis_url)

    def remote_routes(self) -> DebiasRoutes:
        def absent() -> RemoteDebias:
            raise UnavailableError("this gateway has no debias service; set CONNOTE_DEBIAS_URL")

        if not (url := self._settings.debias_url):
            return DebiasRoutes(absent, SCHEMAS)
        for_chats = self._components.upstream("debias", url, self._settings.chat_timeout_seconds)
        debias = RemoteDebias(self._components.upstream("debias", url), for_chats, SCHEMAS)
        return DebiasRoutes(lambda: debias, SCHEMAS)

    def local_routes(self) -> DebiasRoutes:
        from connote_debias.service.local import LocalDebias

        debias = LocalDebias(self._runs, self._storage, self._components.service, self._settings.max_jobs)
        self._background_tasks.append(debias.watch_queue)
        return DebiasRoutes(lambda: debias, SCHEMAS)

    def add_worker(self, engine: Loader[Engine]) -> None:
        from connote_debias.jobs.worker import Worker

        runs = self._runs
        worker = Worker(
            self._storage,
            lambda spec, replies, stages: runs.run(spec, replies, stages, engine.get()),
            self._settings.job_concurrency,
            self._components.service.registry,
        )

        async def work_once_loaded() -> None:
            while not engine.outcome.done():  # noqa: ASYNC110 (cancelling a wrapped future would cancel the load)
                await asyncio.sleep(0.05)
            await worker.work()

        if runs.endpoints:  # Or it would take jobs from workers that can do them, and fail each one.
            self._background_tasks.append(work_once_loaded)

    def with_background_tasks(self, app: FastAPI) -> FastAPI:
        run_in_background(app, self._components.service, self._background_tasks)
        return app

    @cached_property
    def _runs(self) -> "Runs":
        from connote_debias.endpoints import read_endpoints
        from connote_debias.service.runs import Runs

        return Runs(read_endpoints(self._settings.endpoints), self._settings.bias_data, self._settings.image_sets)

    @cached_property
    def _storage(self) -> "Storage":
        from connote_debias.jobs.worker import recover_jobs

        if self.redis_url:
            from connote_debias.jobs.in_redis import redis_storage

            storage = redis_storage(self.redis_url, self._settings.job_lease_seconds)
        else:
            from connote_debias.jobs.on_disk import disk_storage

            storage = disk_storage(self._settings.state_dir, self._settings.job_lease_seconds)
        self._components.service.resources.push_async_callback(storage.aclose)
        self._background_tasks.append(partial(recover_jobs, storage))
        return storage
