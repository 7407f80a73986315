import pandas as pd
import pytest

import bayesxl
from tests.docs_runner import ROOT

PUMP = ROOT / "docs" / "examples" / "pump.csv"


def test_states_that_start_a_column_early_are_blamed_on_their_own_row(tmp_path):
    (tmp_path / "a.csv").write_text(PUMP.read_text().replace("Filter,,", "Filter,"))
    with pytest.raises(bayesxl.BayesError, match="row 3: a table starts"):
        bayesxl.read_network(tmp_path / "a.csv")


def test_evidence_given_as_text_gets_a_message():
    with pytest.raises(bayesxl.BayesError, match="map nodes to states"):
        bayesxl.read_network(PUMP).query("Bearing", "Motor=hot")


def test_a_mistyped_column_is_pointed_out(caplog):
    bayesxl.read_network(PUMP).query_cases("Bearing", pd.DataFrame({"Motor": ["hot"], "Vibraton": ["high"]}))
    assert '"Vibraton" is not used as evidence. Is it meant for Vibration?' in caplog.text
