# "Sign in 7 days straight for a VIP gift": a campaign on the default program. Set the dates to yours.
campaigns:
  - id: vip-week
    name: 7 days straight for a VIP gift
    startsOn: 2027-01-01
    endsOn: 2027-01-31
    days: 7
    countsMakeUps: false
    item: vip-30-days
