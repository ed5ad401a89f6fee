"""The gazetteer file format, shared by the bundled world gazetteer and local gazetteers."""
