"""Y. Qiao, J. Liu and X. Tang, "Offline Signature Verification Using Online Handwriting
Registration", CVPR 2007. Section and equation numbers here are the paper's.
"""
