{{- $labels := include "leader-elected-app.labels" . | fromJson -}}
{{- range $index, $item := .Values.extraObjects -}}
{{- /* Only a string is a template, so that braces in a map, as in an alert's text, stay as they are. */ -}}
{{- $documents := list (toJson $item) -}}
{{- if kindIs "string" $item }}{{ $documents = regexSplit "(?m)^---(\\s|$)" (tpl $item $) -1 }}{{ end -}}
{{- range $documents -}}
{{- with fromYaml . -}}
{{- if not (and .apiVersion .kind (.metadata).name) -}}
{{- fail (printf "extraObjects[%d] needs apiVersion, kind and metadata.name. %s" $index (.Error | default "")) -}}
{{- end -}}
{{- if contains "{{" (toString .metadata.name) -}}
{{- fail (printf "extraObjects[%d] is a map, which is not a template. To use {{ }}, write the object as a string, after \"- |\"." $index) -}}
{{- end -}}
{{- $_ := set .metadata "labels" (include "leader-election.textMap" (mergeOverwrite (deepCopy $labels) (.metadata.labels | default dict)) | fromJson) -}}
{{- $_ = set .metadata "namespace" (.metadata.namespace | default $.Release.Namespace) }}
---
{{ toJson . }}
{{ end -}}
{{- end -}}
{{- end -}}
