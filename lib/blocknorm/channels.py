"""Where a notebook sends its results, when `blocknorm report` runs it.

The report gives each place in an environment variable.
"""

FOLDER_VARIABLE = "BLOCKNORM_OUTPUT"  # the folder for figures and other files
PROGRESS_VARIABLE = "BLOCKNORM_PROGRESS"  # a file with the latest progress bar
# A file of every check. A notebook's outputs would not do for a record, because a cell
# can clear or capture them.
CLAIMS_VARIABLE = "BLOCKNORM_CLAIMS"

FRAMES_FOLDER = "sliders"  # within the folder for figures
