"""Debiasing's wire types and routes, which the gateway and the debias service share."""
