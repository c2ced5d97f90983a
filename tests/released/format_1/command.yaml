name: program
type: command
command: [sh, -c, 'echo out; echo err >&2; cd "$DAO_OUTPUT_DIR"; echo "{" > trace.json; printf "n\n640\n" > prediction.csv']
