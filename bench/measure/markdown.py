"""Figures as a Markdown table."""

from measure.figure import Figure


def amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    decimals = 2 if abs(value) < 10 else 1 if abs(value) < 1000 else 0
    return f"{value:,.{decimals}f} {unit}"


def cells(figure: Figure) -> dict[str, str]:
    return {
        "Path": figure.name,
        "Ours": amount(figure.ours, figure.unit),
        "Beside": figure.peer,
        "Its figure": amount(figure.theirs, figure.unit),
        "Ratio": "" if figure.ratio is None else f"{figure.ratio:.2f}x",
        "Target": figure.target,
        "Result": {True: "met", False: "not met", None: ""}[figure.met],
    }


def table(figures: list[Figure]) -> str:
    """Columns that no figure fills are left out."""
    rows = [cells(figure) for figure in figures]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row[name] for name in columns] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
