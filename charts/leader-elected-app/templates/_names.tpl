{{/* The name of every object. It leaves room for "-leader", and a hash keeps altered names apart. */}}
{{- define "leader-elected-app.fullname" -}}
{{- $name := .Values.nameOverride | default .Chart.Name -}}
{{- $wanted := .Values.fullnameOverride | default (ternary .Release.Name (printf "%s-%s" .Release.Name $name) (eq $name "leader-elected-app")) -}}
{{- if regexMatch "^[a-z]([-a-z0-9]{0,54}[a-z0-9])?$" $wanted -}}
{{- $wanted -}}
{{- else -}}
{{- $plain := regexReplaceAll "^([^a-z])" (regexReplaceAll "[^a-z0-9]+" (lower $wanted) "-") "app-${1}" -}}
{{- printf "%s-%s" (trunc 47 $plain | trimSuffix "-") (sha256sum $wanted | trunc 8) -}}
{{- end -}}
{{- end -}}

{{- define "leader-elected-app.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (include "leader-elected-app.fullname" .) -}}
{{- end -}}

{{- define "leader-elected-app.selector" -}}
app.kubernetes.io/name: {{ include "leader-elected-app.fullname" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "leader-elected-app.commonLabels" -}}
{{- $labels := dict -}}
{{- range $key, $value := .Values.commonLabels -}}
{{- if not (kindIs "invalid" $value) -}}
{{- $_ := set $labels $key (include "leader-election.exactText" (list (printf "commonLabels.%s" $key) $value)) -}}
{{- end -}}
{{- end -}}
{{- toJson $labels -}}
{{- end -}}

{{- define "leader-elected-app.labels" -}}
{{- $own := set (include "leader-elected-app.selector" . | fromYaml) "app.kubernetes.io/managed-by" .Release.Service -}}
{{- mergeOverwrite (include "leader-elected-app.commonLabels" . | fromJson) $own | toJson -}}
{{- end -}}

{{/* Takes the root, the object's name, its annotations and, optionally, more labels. */}}
{{- define "leader-elected-app.metadata" -}}
{{- $root := index . 0 -}}
{{- $labels := mergeOverwrite (include "leader-elected-app.labels" $root | fromJson) (slice . 3 | first | default dict) -}}
metadata:
  name: {{ index . 1 | quote }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels: {{ include "leader-election.textMap" $labels }}
  {{- with index . 2 }}
  annotations: {{ include "leader-election.textMap" . }}
  {{- end }}
{{- end -}}
