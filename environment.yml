name: openrag-soc
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Runtimes are held to a release series, since their patch releases differ between platforms.
  - python=3.12
  - openjdk=21
  - nodejs=26
  # Python packages, written with `==`. `make lock` copies these versions into the pip lock, so that pip leaves
  # conda's builds in place, above all the CPU build of torch.
  - pytorch-cpu==2.13.0
  - filelock==4.2.0
  - fsspec==2026.9.0
  - jinja2==3.1.6
  - markupsafe==3.0.4
  - mpmath==1.3.0
  - networkx==3.7
  - numpy==2.5.4
  - packaging==26.3
  - pip==26.2.1
  - setuptools==81.0.0
  - sympy==1.14.0
  - typing_extensions==4.16.0
  - pip:
      - --constraint locks/constraints.txt
      - -e .[lucene,browser,dask,lab,dev]
