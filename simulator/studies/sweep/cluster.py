"""Simulating a sweep's pieces on a Dask cluster. No shared disk is assumed, so a piece carries all that it needs."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from simulator import version
from simulator.errors import InputError
from simulator.market.game import Game
from simulator.parallel import on_one_thread
from simulator.spelling import option
from simulator.studies.sweep.pieces import Finished, Piece, Subject, simulate
from simulator.world.tasks import TableTasks, TaskSource

# Long enough for a busy scheduler to answer, and short enough to learn soon of a wrong address.
_SECONDS_TO_CONNECT = 10
# So many pieces are out at a time: enough that no thread waits for work, but never a whole grid in memory. Some are
# sent even before a worker has joined.
_PIECES_PER_THREAD = 4
_FEWEST_PIECES_OUT = 8


def on_cluster(address: str, pieces: Iterator[Piece], report: Callable[[int], None]) -> Iterator[Finished]:
    """The pieces as they finish. This connects at once, so a wrong address is refused before anything is written."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            f"{option('scheduler')} needs the extra 'dask'. In a checkout: pip install '.[dask]'"
        ) from error
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{option('scheduler', address)}: no Dask scheduler answers ({error}). Check the address."
        ) from error
    return _Cluster(client).finish(pieces, report)


class _Cluster:
    """A connection to Dask. Dask answers each call with a *future*, which stands for the result until it is ready."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.keys_out: dict[Any, str] = {}  # the key of each piece that is out, by its future
        self.tables_sent: dict[str, Any] = {}  # the future of each table of tasks, by its digest

    def finish(self, pieces: Iterator[Piece], report: Callable[[int], None]) -> Iterator[Finished]:
        from distributed import as_completed

        with self.client:
            done = 0
            report(done)
            running = as_completed(loop=self.client.loop)
            while True:
                running.update([self._send(piece) for piece in islice(pieces, self._room())])
                if not self.keys_out:
                    return
                for future in running.next_batch():
                    done += 1
                    report(done)
                    yield self._collect(future)

    def _room(self) -> int:
        """How many more pieces to send. Workers come and go, so their threads are counted afresh."""
        threads = sum(self.client.nthreads().values())
        most_out = max(_FEWEST_PIECES_OUT, _PIECES_PER_THREAD * threads)
        return int(max(most_out - len(self.keys_out), 0))

    def _send(self, piece: Piece) -> Any:
        source = self._shared(piece.game.world.source)
        bare_game = _with_source(piece.game, None)
        future = self.client.submit(
            _simulate_there, version.__version__, piece.key, bare_game, source, piece.subject, pure=False
        )
        self.keys_out[future] = piece.key
        return future

    def _shared(self, source: TaskSource) -> Any:
        """A table of tasks may be large, so it is sent once and its future stands for it in every piece."""
        if not isinstance(source, TableTasks):
            return source
        if source.digest not in self.tables_sent:
            # Dask loses scattered data when its worker dies, but it can make the result of a call again.
            self.tables_sent[source.digest] = self.client.submit(_unchanged, source, pure=False)
        return self.tables_sent[source.digest]

    def _collect(self, future: Any) -> Finished:
        key = self.keys_out.pop(future)
        try:
            finished: Finished = future.result()
        except Exception as error:
            return Finished.failed(key, error)
        return finished


def _with_source(game: Game, source: Any) -> Game:
    return replace(game, world=replace(game.world, source=source))


def _unchanged(source: TaskSource) -> TaskSource:
    return source


def _simulate_there(sender_version: str, key: str, bare_game: Game, source: TaskSource, subject: Subject) -> Finished:
    """What a Dask worker runs. Another version of crowdeq might give other figures, so it is refused."""
    if sender_version != version.__version__:
        return Finished(key, error=f"a Dask worker has crowdeq {version.__version__}, not {sender_version}")
    return on_one_thread(simulate, Piece(key, _with_source(bare_game, source), subject))
