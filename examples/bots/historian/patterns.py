"""A helper module. It lies beside bot.py, in the entrant's own folder."""

LONGEST, REMEMBERED = 4, 50


def what_followed(moves):
    """The move that came after the latest earlier run like the present one, the longer the better."""
    moves = moves[-REMEMBERED:]
    for length in range(min(LONGEST, len(moves) - 1), 0, -1):
        for end in range(len(moves) - 1, length - 1, -1):
            if moves[end - length : end] == moves[-length:]:
                return moves[end]
    return None
