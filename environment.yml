name: openrag-soc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - openjdk=21
  - pytorch-cpu
  - nodejs>=22
  - pip
  - pip:
      - -e .[lucene,browser,dask,lab,dev]
