"""The SQL for each group of tables. Connections and transactions belong to the folder above."""
