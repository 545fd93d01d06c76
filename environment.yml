# From the root of the checkout:  micromamba create -f environment.yml && micromamba activate blocknorm
# Python comes from conda-forge. pip installs the libraries that pyproject.toml lists,
# whose latest releases reach PyPI first.
name: blocknorm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - --editable .[test]
