"""The tables of the health-state study."""

from pumpdiag.domain.records.tags import TagTable, label_of
from pumpdiag.domain.results.health import HealthStudy
from pumpdiag.presentation.formats import listed
from pumpdiag.presentation.table import Column, Table


def class_table(study: HealthStudy) -> Table:
    total = sum(study.class_counts.values()) or 1
    columns = (
        Column("State", "state"),
        Column("Samples", "count"),
        Column("Share", "percent", decimals=2),
    )
    rows = ((state, count, count / total) for state, count in study.class_counts.items())
    return Table.of("Samples by state", columns, rows)


def ranking_table(study: HealthStudy, tags: TagTable) -> Table:
    columns = (Column("Tag"), Column("Importance", "percent", decimals=1))
    note = "How much each tag helps gradient boosting to tell an outage from normal running."
    if study.empty_tags:
        note += f" Left out as empty: {listed(study.empty_tags, 10)}."
    rows = ((label_of(tags, tag), share) for tag, share in study.ranking.items())
    return Table.of("Sensor ranking", columns, rows, note, study.ranking)


def context_table(study: HealthStudy) -> Table:
    columns = (
        Column("Context", "count", "samples", "How many past samples the health state weighs."),
        Column("Training accuracy", "percent", decimals=2),
        Column("Test accuracy", "percent", decimals=2),
    )
    rows = study.context_sweep[["training", "test"]].itertuples()
    return Table.of("Accuracy against Context", columns, rows)


def comparison_table(study: HealthStudy) -> Table:
    columns = {
        "model": Column("Model"),
        "state": Column("State"),
        "accuracy": Column("Accuracy", "percent", tip="Samples called rightly.", decimals=2),
        "precision": Column("Precision", "number", tip="How often its call is right.", decimals=3),
        "recall": Column("Recall", "number", tip="How much of the state it finds.", decimals=3),
        "f1": Column("F1", "number", tip="Precision and recall in one figure.", decimals=3),
        "auc": Column("AUC", "number", tip="1 is perfect and 0.5 is chance.", decimals=3),
    }
    rows = study.comparison[list(columns)].itertuples(index=False)
    return Table.of("Health states beside other models", columns.values(), rows, study.protocol)
