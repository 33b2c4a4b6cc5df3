"""Tables as people save them: CSV, TSV, workbooks and Parquet, for the command.

Read `sheets` first. It makes named columns from a file, with `formats` for its bytes, `reading` for its rows,
and `layout` for its separator and header. `values` then reads the cells as numbers, categories and labels,
`strays` refuses labels that name no class, and `writing` saves the table with its predictions.
"""
