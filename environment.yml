# From the root of the checkout:  micromamba create -f environment.yml && micromamba activate blocknorm
name: blocknorm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - cvxpy>=1.6
  - ipykernel>=6.29.3
  - ipython>=8.26
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.4
  - jupyterlab>=4.2
  - lazy-loader>=0.4
  - llvmlite>=0.44
  - matplotlib-base>=3.9
  - nbclassic>=1.1
  - nbconvert-core>=7.16.5
  - nbformat>=5.10
  - numba>=0.61
  - numpy>=2.0
  - openpyxl>=3.1,<3.2
  - pandas>=2.2.2
  - papermill>=2.6
  - pywavelets>=1.6
  - pyyaml>=6
  - scikit-image>=0.24
  - scikit-learn>=1.8
  - scipy>=1.15
  - threadpoolctl>=3.5
  - tqdm>=4.66
  # for the tests
  - beautifulsoup4>=4.12
  - distributed>=2025.1
  - hatchling>=1.27
  - mpmath>=1.3
  - mypy>=1.15
  - pandas-stubs>=2.2.3.241126
  - playwright-python>=1.50
  - pytest>=8
  - pytest-xdist>=3.6.1
  - ruff>=0.11
  - pip
  - pip:
      - --editable .
