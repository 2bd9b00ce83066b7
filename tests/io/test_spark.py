"""Real PySpark in local mode, on the loopback address only."""

import shutil
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tcm_spacy import extract_dataframes, spark_records, spark_tables
from tcm_spacy.io.readers import read_records
from tcm_spacy.io.tables import table_schemas

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="needs Java")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    sql = pytest.importorskip("pyspark.sql")
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with sql.SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as made:
            yield made


@pytest.fixture(scope="module")
def cases(spark, samples):
    rows = [{"id": row.id, "text": row.text} for row in read_records(samples)]
    return spark.createDataFrame(pa.Table.from_pylist(rows)).coalesce(1)


def test_records_are_those_of_the_parquet_output(cases, sample_outputs):
    expected = pq.read_table(sample_outputs / "a.parquet")
    found = spark_records(cases).toArrow()
    assert found["error"].null_count == len(found)
    assert found.drop_columns("error").schema.types == expected.schema.types
    assert found.drop_columns("error").to_pylist() == expected.to_pylist()


def test_tables_are_those_of_one_machine(cases, samples):
    expected = extract_dataframes(samples)
    tables = spark_tables(cases)
    assert list(tables) == list(table_schemas())
    for name, table in tables.items():
        wanted = pa.Table.from_pandas(expected[name], table_schemas()[name])
        found = table.toArrow()
        assert found.schema.types == wanted.schema.types
        assert found.to_pylist() == wanted.to_pylist()


def test_bad_rows_and_one_load_a_worker(spark, rule_model):
    texts = "array('头痛', null, '12', cast(x'eda080' as string), '咳嗽')"
    frame = spark.range(5, numPartitions=5).selectExpr("id", f"{texts}[id] as `主诉.正文`")
    rows = spark_records(frame, "主诉.正文", model=rule_model).collect()
    assert [row.id for row in rows] == list("01234")
    assert [row.entities[0].text for row in rows if row.error is None] == ["头痛", "咳嗽"]
    for row, reason in zip(rows[1:4], ["empty", "number", "surrogate"], strict=True):
        assert reason in row.error

    def loads(batches):
        from tcm_spacy.io.extraction import _load

        list(batches)
        hits, misses, _, held = _load.cache_info()
        yield pa.record_batch({"hits": [hits], "reloads": [misses - held]})

    (counts,) = (
        spark.range(1, numPartitions=1).mapInArrow(loads, "hits long, reloads long").collect()
    )
    assert counts.hits >= 4 and counts.reloads == 0


def test_typed_columns_read_as_on_one_machine(spark, rule_model):
    frame = spark.sql("select 12345678d as id, '头痛' as text, array('头痛') as listed")
    (row,) = spark_records(frame, "text", model=rule_model).collect()
    assert (row.id, row.error) == ("12345678", None)
    assert "list" in spark_records(frame, "listed", model=rule_model).collect()[0].error


def test_a_reused_worker_sees_an_edited_term_file(spark, rule_model, tmp_path):
    frame = spark.sql("select '用某某草' as text")
    for label in ("HERB", "FORMULA"):
        (tmp_path / "terms.csv").write_text(f"某某草,{label}", "utf-8")
        (row,) = spark_records(frame, model=rule_model, terms=tmp_path / "terms.csv").collect()
        assert [entity.label for entity in row.entities] == [label]
