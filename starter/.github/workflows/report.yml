# 每次推送都构建 PDF，可在这次运行的 Artifacts 里下载；推送标签时还会发布到 Releases。
name: Report

on: [push, workflow_dispatch]

jobs:
  pdf:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write # 只用于发布 Release
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # 如果提交了 build/results，就只排版，不重跑实验。
      - run: make report ARGS=${{ hashFiles('build/results/**') != '' && '--frozen' || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: build/report.pdf
          if-no-files-found: error
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" build/report.pdf --notes ""
        env:
          GH_TOKEN: ${{ github.token }}
