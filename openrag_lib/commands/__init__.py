"""One subcommand to a module, each with `register(commands)`. They import their work late, so that `clean` starts at once."""

BAD_INPUT, INTERRUPTED = 2, 130
