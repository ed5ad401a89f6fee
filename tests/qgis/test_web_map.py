def test_webmap_writes_the_layers_of_a_run(run_algorithm, create_table, tmp_path):
    mapped = run_algorithm(
        "maplayer",
        INPUT=create_table(text=["It rained in Ohio."]),
        FIELDS=["text"],
        POINTS="memory:",
        POLYGONS="memory:",
    )
    output = tmp_path / "map.html"
    results = run_algorithm(
        "webmap", POINTS=mapped["POINTS"], POLYGONS=mapped["POLYGONS"], TITLE="A & B", OUTPUT=str(output)
    )
    content = output.read_text("utf-8")
    assert results["MENTION_COUNT"] == 1
    assert "<h1>A &amp; B</h1>" in content
    assert '"name":"Ohio, United States","value":1' in content
