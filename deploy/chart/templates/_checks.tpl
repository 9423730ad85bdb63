{{/* Refuses the values that the schema cannot judge, and with which the pods would fail or ignore a setting. */}}
{{- define "cloudreap.check" -}}
{{- $mode := .Values.mode -}}
{{- $text := include "cloudreap.configText" . -}}
{{- $key := eq $mode "controller" | ternary "controller.keepRules" "config" -}}
{{- if gt (len $text) 500000 -}}
{{- fail (printf "%s is larger than 500 kB, which is too large to store in a release" $key) -}}
{{- end -}}
{{- if contains "\x00" $text -}}
{{- fail (printf "%s is not UTF-8 text. If the file is in UTF-16, save it as UTF-8" $key) -}}
{{- end -}}
{{- $config := fromYaml $text -}}
{{- if hasKey $config "Error" -}}
{{- fail (printf "%s is not the text of a YAML config. To read a file, pass --set-file %s=FILE. To find a mistake in it, run \"cloudreap doctor --config FILE\"" $key $key) -}}
{{- end -}}

{{- if eq $mode "controller" -}}
{{- if .Values.config -}}
{{- fail "the controller does not read config. Remove it, and put any keep rules in controller.keepRules" -}}
{{- end -}}
{{- else if .Values.controller.keepRules -}}
{{- fail (printf "controller.keepRules does not apply to the mode %s. Move the rules to the config, or set mode=controller" $mode) -}}
{{- else if not $config -}}
{{- fail (printf "the mode %s needs a config. Pass --set-file config=config.yaml" $mode) -}}
{{- else if not (and (kindIs "map" $config.state) (kindIs "map" $config.state.kubernetes)) -}}
{{- fail "the config must store its state in Kubernetes, because a pod's files do not last. Add the line: state: { kubernetes: {} }" -}}
{{- else if and (eq $mode "daemon") (not $config.schedule) -}}
{{- fail "the mode daemon needs a schedule in the config. Add a line such as: schedule: \"*/15 * * * *\"" -}}
{{- end -}}

{{- if and (eq $mode "cronjob") (or .Values.serviceMonitor.enabled .Values.prometheusRule.enabled) -}}
{{- fail "a CronJob serves no metrics. Turn off serviceMonitor and prometheusRule, or set mode=daemon" -}}
{{- end -}}
{{- if not (or .Values.serviceAccount.create .Values.serviceAccount.name) -}}
{{- fail "serviceAccount.create is false, so serviceAccount.name must name an existing service account" -}}
{{- end -}}
{{- end -}}
