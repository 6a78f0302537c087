"""Many questions' model calls in shared batches, though each question's code reads as if it were alone."""

from collections.abc import Callable, Iterable
from itertools import count, islice

from greenlet import getcurrent, greenlet

from openrag_lib.generation.protocol import Completion, Prompt

Complete = Callable[[list[Prompt]], list[Completion]]


def in_rounds(
    tasks: Iterable[Callable[[Complete], None]], generate: Callable[[list[Prompt], int], list[Completion]]
) -> None:
    """Each task runs until it asks the model. When all have, `generate` gets their prompts and the round's number."""
    complete = getcurrent().switch
    waiting = {(task := greenlet(function)): task.switch(complete) for function in tasks}
    for number in count():
        waiting = {task: prompts for task, prompts in waiting.items() if not task.dead}
        if not waiting:
            return
        replies = iter(generate([prompt for prompts in waiting.values() for prompt in prompts], number))
        waiting = {task: task.switch(list(islice(replies, len(prompts)))) for task, prompts in waiting.items()}
