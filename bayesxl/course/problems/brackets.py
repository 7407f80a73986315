"""IronCalc loses some brackets as it loads a workbook, and then gives a wrong value. This writes them so that they stay."""

from collections.abc import Sequence

from openpyxl.formula.tokenizer import Token, Tokenizer

COMPARISONS = {"=", "<>", "<", ">", "<=", ">="}
_LOOSEST = {*COMPARISONS, "&"}


def with_kept_brackets(tokens: Sequence[Token]) -> list[Token]:
    """-(a^2/2) becomes (0-(a^2/2)). The rarer (a+b)%, (a&b)*c and (a<b)=(c<d) get IF(TRUE,…) for their brackets.

    The tokens have no white space, and their brackets pair up.
    """
    tokens = [token for token in tokens if (token.type, token.value) != (Token.OP_PRE, "+")]
    opened: list[tuple[int, set[str]]] = [(-1, set())]  # where each bracket starts, and the operators directly in it
    kept = [[token] for token in tokens]
    for last, token in enumerate(tokens):
        if token.subtype == Token.OPEN:
            opened.append((last, set()))
        elif token.type == Token.OP_IN:
            opened[-1][1].add(token.value)
        elif token.subtype == Token.CLOSE:
            first, inside = opened.pop()
            if tokens[first].type != Token.PAREN:
                continue
            before, after = tokens[max(first - 1, 0) : first], tokens[last + 1 : last + 2]
            if [near.subtype for near in [*before, *after]] == [Token.OPEN, Token.CLOSE]:  # as in ((a<b))
                opened[-1][1].update(inside)
            around = {near.value for near in [*before, *after] if near.type in (Token.OP_IN, Token.OP_POST)}
            is_negated = [(near.type, near.value) for near in before] == [(Token.OP_PRE, "-")]
            if "%" in around or "&" in inside or (inside & COMPARISONS and around & _LOOSEST):
                *kept[first], closing = Tokenizer("=IF(TRUE,)").items
                kept[last] = [closing]
            elif is_negated and (inside & COMPARISONS or not inside & {"+", "-"}):
                kept[first - 1] = Tokenizer("=(0-").items
                kept[last].append(token)
    return [token for run in kept for token in run]
