# `dagster dev` in a clone opens the example, data/customers.csv, or the project that ER_PROJECT names.
load_from:
  - python_module:
      module_name: er_pipeline.api.deployment
      attribute: example
      location_name: er_pipeline
