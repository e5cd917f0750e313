package report

import (
	"regexp"
	"strings"

	"puzzleq/jobs"
)

// The escapes of a workflow command. [Text] has already replaced line ends.
var (
	commandMessage  = strings.NewReplacer("%", "%25")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// position matches the start of a reason that names a place in a file.
var position = regexp.MustCompile(`^line (\d+)(?:, column (\d+))?: `)

// annotation turns a problem's line into the workflow command with which
// GitHub Actions logs that line and marks the file.
func annotation(line string, result *jobs.Result, sources *Sources) string {
	properties := "title=" + commandProperty.Replace(Text(string(result.Status)))
	if file, exact := sources.fileOf(result); file != "" {
		properties += ",file=" + commandProperty.Replace(Text(file))
		if at := position.FindStringSubmatch(result.Reason); at != nil && exact {
			properties += ",line=" + at[1]
			if at[2] != "" {
				properties += ",col=" + at[2]
			}
		}
	}
	return "::error " + properties + "::" + commandMessage.Replace(line)
}
