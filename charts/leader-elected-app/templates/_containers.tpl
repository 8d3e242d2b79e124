{{- define "leader-elected-app.image" -}}
{{- $tag := include "leader-election.exactText" (list "image.tag" .tag) -}}
{{- if not (or $tag .digest) }}{{ fail "image.tag is required, unless image.digest is set." }}{{ end -}}
{{- /* The API server accepts any text as an image, and only the kubelet would refuse it. */ -}}
{{- if not (regexMatch `^(\w[-.\w]{0,127}(@\w+:[0-9a-f]+)?)?$` $tag) -}}
{{- fail (printf "image.tag is %q. A tag has only letters, digits, dots, dashes and underscores." $tag) -}}
{{- end -}}
{{- required "image.repository is required." .repository }}{{ with $tag }}:{{ . }}{{ end }}{{ with .digest }}@{{ . }}{{ end -}}
{{- end -}}

{{/* Takes the root and a container, and gives it as JSON, with text wherever Kubernetes wants text. */}}
{{- define "leader-elected-app.container" -}}
{{- $root := index . 0 -}}
{{- $container := deepCopy (index . 1) -}}
{{- range $key, $words := pick $container "command" "args" -}}
{{- $texts := list -}}
{{- range $words -}}
{{- if or (kindIs "map" .) (kindIs "slice" .) -}}
{{- fail (printf "An item of %s was read as %s. Put it in quotes." $key (toJson .)) -}}
{{- end -}}
{{- $texts = append $texts (include "leader-election.exactText" (list (printf "An item of %s" $key) .)) -}}
{{- end -}}
{{- $_ := set $container $key $texts -}}
{{- end -}}
{{- range $container.env -}}
{{- if hasKey . "value" }}{{ $_ := set . "value" (include "leader-election.text" .value) }}{{ end -}}
{{- include "leader-elected-app.expandNames" (list $root .valueFrom) -}}
{{- end -}}
{{- include "leader-elected-app.expandNames" (list $root (list $container.envFrom $container.volumeMounts)) -}}
{{- toJson $container -}}
{{- end -}}

{{/*
Takes the root and references to other objects, and renders their names as templates, in place.
No valid name has braces, so this changes nobody's text.
*/}}
{{- define "leader-elected-app.expandNames" -}}
{{- $root := index . 0 -}}
{{- $node := index . 1 -}}
{{- if or (kindIs "map" $node) (kindIs "slice" $node) -}}
{{- range $key, $value := $node -}}
{{- if and (has $key (list "name" "secretName" "claimName")) (kindIs "string" $value) (contains "{{" (toString $value)) -}}
{{- $_ := set $node $key (tpl $value $root) -}}
{{- else -}}
{{- include "leader-elected-app.expandNames" (list $root $value) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}
